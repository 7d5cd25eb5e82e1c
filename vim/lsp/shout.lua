-- What vim.lsp.config merges the user's settings with, from Neovim 0.11.
return require('shout.client').defaults()
