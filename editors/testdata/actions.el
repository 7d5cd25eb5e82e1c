;;; Runs, updates and saves the current buffer through code actions.  -*- lexical-binding: t -*-

(defun await (what holds)
  (let ((deadline (+ (float-time) 30)))
    (while (not (funcall holds))
      (when (> (float-time) deadline)
        (error "Timed out waiting for %s" what))
      (accept-process-output nil 0.01))))

(defun await-message (text)
  (await text (lambda () (with-current-buffer "*Messages*" (string-search text (buffer-string))))))

(defun choose (title)
  (cl-letf (((symbol-function 'completing-read) (lambda (&rest _) title))
            (last-nonmenu-event ?a))
    (call-interactively #'eglot-code-actions)))

;; Eglot asks before it applies a server's edit.
(advice-add 'y-or-n-p :override #'always)

;; Eglot connects after the command that opened the file, and batch mode has no commands.
(run-hooks 'post-command-hook)
(await "the server" #'eglot-managed-p)

;; The transcript waits for this file, so a run that blocked Emacs would never end.
(choose "Run file")
(write-region "" nil "go")
(await-message "shout: 1 passed, 1 failed")
(await "the failure"
       (lambda ()
         (flymake-start)
         (seq-some (lambda (found) (string-search "expected \"old\", got \"néw\"" (flymake-diagnostic-text found)))
                   (flymake-diagnostics))))

(choose "Update file")
(await-message "shout: 1 passed, 1 updated")
(choose "Run file")
(await-message "shout: 2 passed")
(save-buffer)
(eglot-shutdown (eglot-current-server) nil 30)
