package sandbox

import (
	"strings"
	"testing"

	"shout/internal/testenv"
)

func TestCopy(t *testing.T) {
	for name, c := range map[string]struct{ make, copy, check, want string }{
		"modes": {
			make:  "mkdir f/d; echo x > f/d/tool; echo y > f/.text; chmod 555 f/d/tool; chmod 444 f/.text; chmod 555 f/d; chmod 777 f",
			check: "ls -ld . .text d d/tool | cut -c 1-10; cat d/tool .text; chmod 755 ../f/d",
			want:  "drwx------\n-rw-r--r--\ndrwxr-xr-x\n-rwxr-xr-x\nx\ny\n",
		},
		"one file, named by a link": {make: "ln -s out/file link", copy: "link", check: "cat link; echo >> link", want: "outside\n"},
		"links within stay as they are": {
			make:  "mkdir f/d; echo x > f/a; ln -s ../a f/d/up; ln -s .. f/d/top; ln -s ./d f/dir; ln -s one f/two; ln -s two f/one; ln -s none f/broken",
			check: "for l in d/up d/top dir one broken; do readlink $l; done; echo >> d/top/dir/up",
			want:  "../a\n..\n./d\ntwo\nnone\n",
		},
		"links that come back lead to the copy": {
			make:  `echo x > f/a; ln -s "$PWD/f/a" f/absolute; ln -s ../f/a f/around; ln -s "$PWD/f/new" f/broken; ln -s "$PWD/f" f/top`,
			check: "for l in absolute around broken top; do readlink $l; done; echo y > absolute; echo > broken; cat a",
			want:  "a\na\nnew\n.\ny\n",
		},
		"links that leave become copies": {
			make:  `ln -s ../out/file f/file; ln -s "$PWD/out" f/dir; ln -s "$PWD/out" out/again; ln -s ../f out/back; ln -s . f/here; ln -s here/../out/file f/sly`,
			check: "cat file sly dir/again/back/dir/file; for f in file sly dir/file dir/again/new dir/back/new; do echo >> $f; done",
			want:  "outside\noutside\noutside\n",
		},
		"broken links that leave stay broken": {
			make:  `ln -s "$PWD/out/new" f/a; ln -s ../out/new f/b; ln -s "$PWD/f/loop" f/loop`,
			check: "for l in a b loop; do test -L $l && ! (echo > $l) 2>/dev/null && echo broken; done",
			want:  "broken\nbroken\nbroken\n",
		},
		"special files": {make: "mkfifo f/pipe; ln -s /dev/null f/null", check: "test -p pipe && readlink null", want: "/dev/null\n"},
		"the later of two wins": {
			make:  "mkdir -p f/d f/was-dir g/d g/link; echo 1 | tee f/a f/d/one > f/target; ln -s target f/b; ln -s d f/link; echo 2 | tee g/a g/b g/d/two g/link/x > g/was-dir",
			copy:  "f g",
			check: "cat a b target was-dir; ls d",
			want:  "2\n2\n1\n2\none\ntwo\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := testenv.Dir(t, map[string]string{"out/file": "outside\n"})
			sh(t, dir, "mkdir f; mkdir -m 700 box; "+c.make)
			const describe = "find . -path ./box -prune -o -type f -exec cksum {} + | sort"
			before := sh(t, dir, describe)
			if c.copy == "" {
				c.copy = "f"
			}
			for _, from := range strings.Fields(c.copy) {
				must(t, Copy(dir+"/"+from, dir+"/box"))
			}
			if got := sh(t, dir+"/box", c.check); got != c.want {
				t.Errorf("got:\n%swant:\n%s", got, c.want)
			}
			if after := sh(t, dir, describe); after != before {
				t.Errorf("the source was:\n%sand is:\n%s", before, after)
			}
		})
	}
}

func TestCopyRefuses(t *testing.T) {
	dir := testenv.Dir(t, nil)
	sh(t, dir, "mkdir -p box p/up device; ln -s .. p/up/link; ln -s /dev/zero device/link")
	for from, want := range map[string]string{
		"none":   "none: no such file",
		".":      "it holds the test's own directory",
		"p/up":   "p/up/link: the link leads to " + dir + "/p, which holds the fixture itself",
		"device": "device/link: it is a device",
	} {
		if err := Copy(dir+"/"+from, dir+"/box"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", from, err)
		}
	}
}

func TestWriteFile(t *testing.T) {
	dir := testenv.Dir(t, map[string]string{"out/file": "outside", "box/tool": "#!old and longer", "box/d/x": ""})
	box := dir + "/box"
	sh(t, box, `ln -s ../out up; ln -s "$PWD/../out/file" absolute; ln -s ../out/new broken; ln ../out/file hard; ln -s "$PWD/d" inside; mkfifo pipe; ln -s out ../replaced`)
	for _, path := range []string{"a/b/c", "tool", "hard", "inside/y"} {
		must(t, WriteFile(box, path, "new"))
	}
	if got := sh(t, box, "cat a/b/c tool hard d/y; test -x tool"); got != "newnewnewnew" {
		t.Error(got)
	}
	for _, path := range []string{"../out/new", dir + "/out/new", "up/new", "up/a/b", "absolute", "broken", "pipe", "d", ""} {
		if err := WriteFile(box, path, "new"); err == nil {
			t.Errorf("%q was written", path)
		}
	}
	if err := WriteFile(dir+"/replaced", "new", "new"); err == nil {
		t.Error("a link in place of the directory was followed")
	}
	if got := sh(t, dir, "ls out; cat out/file"); got != "file\noutside" {
		t.Error(got)
	}
}
