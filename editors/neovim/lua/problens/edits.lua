-- An edit is a list of positions, so it garbles any text but the one it was computed from.
-- Neovim checks the version of only the first file of an edit, and applies the rest regardless.
local buffers = require('problens.buffers')

local M = {}

M.COMMAND = 'problens.applyEdit'

---@class problens.PendingEdit
---@field edit lsp.WorkspaceEdit
---@field digests table<string, string> Of each file's text when the edit arrived, by URI.

local REQUEST_FAILED = -32803

---@param lines string[]
---@return string
local function digest(lines)
  return vim.fn.sha256(
    (table.concat(lines, '\n'):gsub('%z', '\n'):gsub('\r\n', '\n'):gsub('\r$', ''))
  )
end

---@param buffer integer
---@return string
local function buffer_digest(buffer)
  return digest(vim.api.nvim_buf_get_lines(buffer, 0, -1, true))
end

---@param uri string
---@return string
local function disk_digest(uri)
  local path = vim.uri_to_fname(uri)
  return digest(vim.fn.filereadable(path) == 1 and vim.fn.readfile(path) or {})
end

--- Notes which texts an edit is for. A version that has passed matches no text.
---@param edit lsp.WorkspaceEdit
---@return problens.PendingEdit
local function pending(edit)
  local digests = {}
  for _, change in ipairs(edit.documentChanges or {}) do
    local uri, version = change.textDocument.uri, change.textDocument.version
    local buffer = buffers.find(uri)
    if type(version) ~= 'number' then
      digests[uri] = disk_digest(uri)
    elseif buffer and vim.lsp.util.buf_versions[buffer] == version then
      digests[uri] = buffer_digest(buffer)
    else
      digests[uri] = ''
    end
    -- This turns off Neovim's own check, which would skip one file of the edit.
    change.textDocument.version = 0
  end
  return { edit = edit, digests = digests }
end

--- Why the edit must not be applied now, if so.
---@param pending_edit problens.PendingEdit
---@return string?
local function objection(pending_edit)
  for uri, expected in pairs(pending_edit.digests) do
    local buffer = buffers.find(uri)
    if (buffer and buffer_digest(buffer) or disk_digest(uri)) ~= expected then
      local name = vim.fs.basename(vim.uri_to_fname(uri))
      return ('Nothing was edited: %s has changed. Write or reload it, and try again.'):format(name)
    end
  end
end

--- Applies all of the edit, or none of it and says why.
---@param pending_edit problens.PendingEdit
---@param client vim.lsp.Client
---@return boolean
local function apply(pending_edit, client)
  local problem = objection(pending_edit)
  if problem then
    vim.notify(problem, vim.log.levels.ERROR)
    return false
  end
  vim.lsp.util.apply_workspace_edit(pending_edit.edit, client.offset_encoding)
  return true
end

--- Runs `COMMAND`.
---@param command lsp.Command
---@param context lsp.HandlerContext
function M.apply(command, context)
  local pending_edit = assert(command.arguments)[1] --[[@as problens.PendingEdit]]
  apply(pending_edit, assert(vim.lsp.get_client_by_id(context.client_id)))
end

--- Applies an edit that has just arrived. Returns whether it did.
---@param edit lsp.WorkspaceEdit
---@param client vim.lsp.Client
---@return boolean
function M.apply_now(edit, client)
  return apply(pending(edit), client)
end

--- For each request that returns edits: makes the result safe, or says why it cannot be.
---@type table<string, fun(result: any, params: table, version: integer?): string?>
local guards = {
  ['textDocument/rename'] = function(edit)
    return objection(pending(edit))
  end,
  -- An action may be chosen long after it was offered, so it is checked only then.
  ['textDocument/codeAction'] = function(actions)
    for _, action in ipairs(actions) do
      if action.edit then
        local arguments = { pending(action.edit) }
        action.command = { title = action.title, command = M.COMMAND, arguments = arguments }
        action.edit = nil
      end
    end
  end,
}

for _, method in ipairs({ 'textDocument/formatting', 'textDocument/rangeFormatting' }) do
  guards[method] = function(_, params, version)
    local buffer = buffers.find(params.textDocument.uri)
    if not buffer or vim.lsp.util.buf_versions[buffer] ~= version then
      return 'Nothing was formatted: the buffer has changed.'
    end
  end
end

--- Checks the answers on their way in, since no handler sees those that `vim.lsp.buf` asks for.
---@param client vim.lsp.Client
function M.guard(client)
  local request = client.rpc.request
  ---@diagnostic disable-next-line: duplicate-set-field
  client.rpc.request = function(method, params, callback, ...)
    local guard = guards[method]
    if not guard then
      return request(method, params, callback, ...)
    end
    local buffer = buffers.find(params.textDocument.uri)
    local version = buffer and vim.lsp.util.buf_versions[buffer]
    return request(method, params, function(err, result, ...)
      local problem = result and guard(result, params, version)
      if problem then
        return callback({ code = REQUEST_FAILED, message = problem }, nil, ...)
      end
      return callback(err, result, ...)
    end, ...)
  end
end

return M
