-- The manual's lines for lazy.nvim, as far as they are ours: their `config` must load the plugin
-- from a clone, of which the manager knows only the root.
local support = require('support')

local clone = vim.fn.fnamemodify(arg[0], ':p:h:h:h:h')
local manual = table.concat(vim.fn.readfile(clone .. '/docs/editors.md'), '\n')
local spec = assert(loadstring('return ' .. manual:match('```lua\n({\n  url.-)```')))()

assert(not vim.g.loaded_problens)
spec.config({ dir = clone })
support.expect_hints(support.open('paths.pl'), '= 0.86')
