;;; problens.el --- ProbLog and Probalog through Eglot  -*- lexical-binding: t -*-

;;; Commentary:

;; Needs Emacs 30, and `problens' on PATH.

;;; Code:

(require 'eglot)

;; Eglot takes the language id from the name of the mode.
(define-derived-mode problog-mode prolog-mode "ProbLog"
  "Major mode for ProbLog.")

(define-derived-mode probalog-mode prog-mode "Probalog"
  "Major mode for Probalog."
  (setq-local comment-start "% ")
  (setq-local font-lock-defaults
              '((("\\_<[[:upper:]][[:alnum:]_]*" . font-lock-function-name-face))))
  (modify-syntax-entry ?% "<")
  (modify-syntax-entry ?\n ">")
  (modify-syntax-entry ?\\ "."))

(add-to-list 'auto-mode-alist '("\\.\\(problog\\|pbl\\|plp\\)\\'" . problog-mode))
(add-to-list 'auto-mode-alist '("\\.\\(probalog\\|pdl\\)\\'" . probalog-mode))
(add-to-list 'magic-mode-alist '("#lang \\(roulette/example/\\)?probalog\\_>" . probalog-mode))

(add-to-list 'eglot-server-programs '((problog-mode probalog-mode) "problens" "lsp"))

;; Eglot renews only the hints after an edit, but an edit changes numbers above it too.
;; Restarting `eglot-inlay-hints-mode' is no way out: it skips the region last asked for.
(defun problens--forget-hints (&rest _)
  "Remove every hint."
  (remove-overlays nil nil 'eglot--inlay-hint t))

(defun problens--renew-hints ()
  "Ask for every hint."
  (when eglot-inlay-hints-mode
    (eglot--update-hints-1 (point-min) (point-max))))

(defun problens--start ()
  "Start the server for this buffer."
  (add-hook 'after-change-functions #'problens--forget-hints nil t)
  ;; One hook, by its names before Eglot 1.20 and since.
  (add-hook 'eglot--document-changed-hook #'problens--renew-hints t t)
  (add-hook 'eglot--send-changes-hook #'problens--renew-hints t t)
  (eglot-ensure))

(add-hook 'problog-mode-hook #'problens--start)
(add-hook 'probalog-mode-hook #'problens--start)

(provide 'problens)
;;; problens.el ends here
