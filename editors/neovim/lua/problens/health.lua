-- :checkhealth problens
local server = require('problens.server')

local M = {}

local function check_server()
  local problem = server.problem()
  if problem then
    return vim.health.error(problem)
  end
  local executable = server.executable()
  if not executable then
    return vim.health.info('The server is started by a function of yours.')
  end
  local result = vim.system({ executable, '--version' }, { text = true }):wait(10000)
  if not vim.startswith(result.stdout or '', 'problens ') then
    local advice = '"%s" is not the problens server. See :help problens-server. %s'
    vim.health.error(advice:format(executable, result.stderr))
  else
    vim.health.ok(('%s at %s'):format(vim.trim(result.stdout), vim.fn.exepath(executable)))
  end
end

local function check_clients()
  local clients = vim.lsp.get_clients({ name = 'problens' })
  if #clients == 0 then
    vim.health.info('Not running. It starts when the filetype is problog or probalog.')
  end
  for _, client in ipairs(clients) do
    vim.health.ok(('Running for %d buffer(s)'):format(vim.tbl_count(client.attached_buffers)))
  end
  vim.health.info('Log: ' .. vim.lsp.log.get_filename())
end

function M.check()
  vim.health.start('problens')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('problens needs Neovim 0.11 or later.')
  end
  check_server()
  check_clients()
end

return M
