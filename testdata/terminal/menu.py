"""Lets one choose an argument with the arrow keys. Like many menus, it takes one read for one key."""

import os
import sys
import tty

options: list[str] = sys.argv[1:]
chosen = 0
print("Choose one:")
tty.setcbreak(0)
while True:
    for number, option in enumerate(options):
        print(f"\033[36m> {option}\033[m" if number == chosen else f"  {option}")
    key = os.read(0, 16)
    if key == b"\n":
        break
    chosen = (chosen + {b"\033[A": -1, b"\033[B": 1}[key]) % len(options)
    print(f"\033[{len(options)}A\033[J", end="")
print("You chose", options[chosen])
