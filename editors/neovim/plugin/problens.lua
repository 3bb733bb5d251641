if vim.g.loaded_problens then
  return
end
vim.g.loaded_problens = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('problens needs Neovim 0.11 or later.', vim.log.levels.WARN)
  return
end

local group = vim.api.nvim_create_augroup('problens', {})

vim.api.nvim_create_autocmd('FileType', {
  group = group,
  pattern = { 'problog', 'probalog' },
  callback = function(event)
    vim.b[event.buf].problens_was_model = true
    require('problens.untitled').name(event.buf)
    local problem = require('problens.server').problem()
    if problem then
      vim.notify_once(problem, vim.log.levels.WARN)
    end
  end,
})

-- Neovim detaches a buffer whose filetype is set to another, so this comes after it.
vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile', 'BufFilePost', 'FileType' }, {
  group = group,
  callback = vim.schedule_wrap(function(event)
    require('problens.buffers').reconcile(event.buf)
  end),
})

vim.api.nvim_create_autocmd('BufFilePre', {
  group = group,
  callback = function(event)
    require('problens.buffers').before_rename(event.buf)
  end,
})

vim.api.nvim_create_autocmd('LspAttach', {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if not client or client.name ~= 'problens' then
      return
    end
    require('problens.sync').attach(client, event.buf)
    if require('problens.detect').is_model(event.buf) then
      require('problens.buffers').add_project(client, event.buf)
      require('problens.hints').attach(client, event.buf)
    end
  end,
})

vim.api.nvim_create_user_command('ProblensExplain', function(command)
  require('problens.explain').command(command.args)
end, { nargs = '?', desc = 'Explain the given atom, or the one under the cursor' })

vim.api.nvim_create_user_command('ProblensWhatIf', function(command)
  require('problens.explain').what_if(command.args, command.bang)
end, {
  nargs = '?',
  bang = true,
  complete = function(typed)
    return require('problens.explain').complete_fact(typed)
  end,
  desc = 'Try another weight for a fact of the explanation; with !, write it',
})

vim.lsp.enable('problens')
