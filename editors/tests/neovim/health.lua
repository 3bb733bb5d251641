local support = require('support')

vim.cmd.checkhealth('problens')
support.expect(support.text, 'OK problens ')
vim.cmd.bwipeout()

vim.lsp.config('problens', { cmd = { 'no-such-server', 'lsp' } })
vim.cmd.checkhealth('problens')
support.expect(support.text, 'cannot run "no-such-server"')

local messages = ''
vim.notify = function(message)
  messages = messages .. message
end
vim.cmd.edit('paths.pl')
support.expect(function()
  return messages
end, 'cargo build --release')

vim.cmd.help('problens-server')
assert(vim.fn.expand('%:t') == 'problens.txt')
