-- Where the server is.
local M = {}

-- This is editors/neovim/lua/problens/server.lua, perhaps reached through a link.
local this_file = vim.fn.resolve(debug.getinfo(1, 'S').source:sub(2))
local repository = vim.fn.fnamemodify(this_file, ':p:h:h:h:h:h')

--- The server on PATH, or else a release build in the clone that holds this plugin.
---@return string
function M.find()
  local built = vim.fs.joinpath(repository, 'target', 'release', 'problens')
  if vim.fn.executable('problens') == 0 and vim.fn.executable(built) == 1 then
    return built
  end
  return 'problens'
end

--- The configured executable, unless the user starts the server with a function.
---@return string?
function M.executable()
  local command = vim.lsp.config.problens.cmd
  return type(command) == 'table' and command[1] or nil
end

--- What to do if the server is missing.
---@return string?
function M.problem()
  local executable = M.executable()
  if executable and vim.fn.executable(executable) == 0 then
    local advice = 'Run `cargo build --release` in %s, or see :help problens-server.'
    return ('problens: cannot run "%s". ' .. advice):format(executable, repository)
  end
end

return M
