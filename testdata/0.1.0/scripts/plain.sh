#!/bin/sh
test "$HOME" = "$SHOUT_DIR" && greet script
