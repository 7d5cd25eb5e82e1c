;;; shout-mode.el --- Edit and run shout transcripts  -*- lexical-binding: t -*-

;;; Commentary:

;; A major mode for .shout files that starts `shout lsp' through Eglot.
;; Run, update and accept with `eglot-code-actions'.

;;; Code:

(require 'eglot)

(defconst shout--command-regexp "^\\$[ \t\u00a0].*")

(defun shout--line-regexp (prefix words)
  "Return a regexp for a line that starts with PREFIX and one of WORDS."
  (concat "^" prefix (regexp-opt words) "\\(?:[ \t]\\|$\\)"))

(defun shout--header-end ()
  "Return the position of the first command."
  (save-excursion
    (save-match-data
      (goto-char (point-min))
      (if (re-search-forward shout--command-regexp nil t) (match-beginning 0) (point-max)))))

(defun shout--header-has (regexp)
  "Return non-nil if REGEXP matches above the first command."
  (save-excursion
    (save-match-data
      (goto-char (point-min))
      (re-search-forward regexp (shout--header-end) t))))

(defun shout--declares (directive)
  "Return non-nil if the file has the directive named DIRECTIVE."
  (shout--header-has (shout--line-regexp "@" (list directive))))

(defun shout--placeholder-p (spelling)
  "Return non-nil if SPELLING, such as \"$A\" or \"${A}\", is a placeholder."
  (let ((name (save-match-data (string-trim spelling "[${]+" "}"))))
    (or (member spelling '("$SHOUT_DIR" "$SHOUT_SOURCE_DIR" "$SHOUT_PROJECT_DIR" "$PORT"))
        (shout--header-has (concat "^@\\(?:pattern\\|var\\)[ \t]+" name "\\(?:[ \t]\\|$\\)"))
        (shout--header-has (concat "^@each\\(?:[ \t].*\\)?[ \t]" (regexp-quote (substring spelling 1)) "=")))))

(defvar shout-font-lock-keywords
  `((,(concat (shout--line-regexp "#:[ \t]+" '("timeout" "skip" "require" "eventually" "unordered" "optional" "repeated"))
              ".*")
     . font-lock-preprocessor-face)
    ("^#.*" . font-lock-comment-face)
    (,(shout--line-regexp "@" '("env" "setup" "teardown" "def" "shell" "timeout" "require" "mock" "each"))
     . font-lock-keyword-face)
    ;; Below the first command, these are output.
    (,(shout--line-regexp "@" '("isolate" "copy" "stderr" "pattern" "var" "tty"))
     0 (and (< (match-beginning 0) (shout--header-end)) 'font-lock-keyword-face))
    (,shout--command-regexp . font-lock-function-name-face)
    ("^\\[\\(?:[0-9]+\\|\\*\\)\\]$" . font-lock-constant-face)
    ("^2>\\(?: \\|$\\)" 0 (and (shout--declares "stderr") 'font-lock-warning-face))
    ("\\(?:^\\| \\)\\((\\(?:type\\|press\\) .*)\\)$"
     1 (and (shout--declares "tty")
            (not (string-match-p " (\\(?:re\\|esc\\))\\'" (match-string 1)))
            'font-lock-builtin-face))
    ("\\\\?\\$\\(?:[[:alnum:]_]+\\|{[[:alnum:]_]+}\\)"
     0 (and (not (eq (char-after (match-beginning 0)) ?\\))
            (shout--placeholder-p (match-string 0))
            'font-lock-variable-name-face)))
  "Highlighting by the look of a line, and by the directives above it.")

;;;###autoload
(define-derived-mode shout-mode prog-mode "Shout"
  "Major mode for shout transcripts."
  (setq-local comment-start "# ")
  ;; Indenting would turn a command into output, or change the output.
  (setq-local electric-indent-inhibit t)
  ;; A directive changes the colours of the lines below it.
  (setq-local jit-lock-contextually t)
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
