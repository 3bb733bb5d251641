local support = require('support')

vim.cmd.checkhealth('problens')
support.expect(support.text, 'OK problens ')
vim.cmd.bwipeout()

vim.lsp.config('problens', { cmd = { 'true', 'lsp' } })
vim.cmd.checkhealth('problens')
support.expect(support.text, '"true" is not the problens server')
vim.cmd.bwipeout()

vim.lsp.config('problens', { cmd = { 'no-such-server', 'lsp' } })
vim.cmd.checkhealth('problens')
support.expect(support.text, 'cannot run "no-such-server"')

local messages = support.record_messages()
vim.cmd.edit('paths.pl')
support.expect(messages, 'cargo build --release')

vim.cmd.help('problens-server')
assert(vim.fn.expand('%:t') == 'problens.txt')
