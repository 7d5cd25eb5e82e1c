;;; shout-mode.el --- Edit and run shout transcripts  -*- lexical-binding: t -*-

;;; Commentary:

;; A major mode for .shout files that starts `shout lsp' through Eglot.
;; Run, update and accept with `eglot-code-actions'.

;;; Code:

(require 'eglot)

(defvar shout-font-lock-keywords
  '(("^#.*" . font-lock-comment-face)
    ("^@[a-z]+\\(?: \\|$\\)" . font-lock-keyword-face)
    ("^\\$[ \t\u00a0].*" . font-lock-function-name-face)
    ("^\\[\\(?:[0-9]+\\|\\*\\)\\]$" . font-lock-constant-face))
  "Highlighting by the look of a line.")

;;;###autoload
(define-derived-mode shout-mode prog-mode "Shout"
  "Major mode for shout transcripts."
  (setq-local comment-start "# ")
  ;; Indenting would turn a command into output, or change the output.
  (setq-local electric-indent-inhibit t)
  (setq-local font-lock-defaults '(shout-font-lock-keywords t)))

;;;###autoload
(add-to-list 'auto-mode-alist '("\\.shout\\'" . shout-mode))

(defclass shout-server (eglot-lsp-server) ()
  :documentation "The language server of shout.")

(defun shout--execute (server command arguments)
  "Have SERVER execute COMMAND with ARGUMENTS, and show how it went.
Eglot itself would block Emacs during a run, and give up after some seconds."
  (jsonrpc-async-request
   server :workspace/executeCommand (list :command command :arguments arguments)
   :timeout nil
   :success-fn (lambda (reply)
                 (when (plist-get reply :summary)
                   (message "shout: %s" (plist-get reply :summary))))
   :error-fn (lambda (failure) (message "shout: %s" (plist-get failure :message)))))

;; Newer versions of Eglot call the first of these, and older ones the second.
(if (fboundp 'eglot-execute)
    (cl-defmethod eglot-execute ((server shout-server) action)
      (let ((command (plist-get action :command)))
        (cond ((stringp command) (shout--execute server command (plist-get action :arguments)))
              (command (eglot-execute server command))
              (t (cl-call-next-method)))))
  (cl-defmethod eglot-execute-command ((server shout-server) command arguments)
    (shout--execute server (symbol-name command) arguments)))

;; Eglot in Emacs 30 drops the diagnostics of a path with escaped accents.
(cl-defmethod eglot-handle-notification
  ((server shout-server) (method (eql textDocument/publishDiagnostics)) &rest params)
  (let ((uri (replace-regexp-in-string
              "\\(?:%[89A-Fa-f][[:xdigit:]]\\)+"
              (lambda (bytes) (save-match-data (decode-coding-string (url-unhex-string bytes) 'utf-8)))
              (plist-get params :uri) t t)))
    (apply #'cl-call-next-method server method (plist-put params :uri uri))))

(add-to-list 'eglot-server-programs '(shout-mode . (shout-server "shout" "lsp")))
(add-hook 'shout-mode-hook #'eglot-ensure)

(provide 'shout-mode)
;;; shout-mode.el ends here
