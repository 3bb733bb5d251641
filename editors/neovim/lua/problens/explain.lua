-- :ProblensExplain. Asks the server, and asks again whenever the model changes.
local view = require('problens.view')

local M = {}

---@class problens.Subject
---@field uri string
---@field atom? string
---@field position? lsp.Position

---@class problens.Explanation
---@field atom string
---@field lines problens.Line[]

local CONTENT_MODIFIED = vim.lsp.protocol.ErrorCodes.ContentModified
local CHANGES = {
  ['textDocument/didOpen'] = true,
  ['textDocument/didChange'] = true,
  ['textDocument/didClose'] = true,
  ['workspace/didChangeConfiguration'] = true,
}

---@type { model: integer, subject: problens.Subject, cancel?: fun() }?
local current

---@param buffer integer
---@return vim.lsp.Client?
local function client_of(buffer)
  return vim.lsp.get_clients({ name = 'problens', bufnr = buffer })[1]
end

local function refresh()
  local asked = current
  if not asked or not view.is_open() then
    return
  end
  if asked.cancel then
    asked.cancel()
  end
  local client = client_of(asked.model)
  if not client then
    return view.show({ { text = 'The model is closed, or its server has stopped.' } })
  end
  view.mark_stale()
  -- The buffer may have been renamed.
  asked.subject.uri = vim.uri_from_bufnr(asked.model)

  local is_wanted = true
  ---@param err? lsp.ResponseError
  ---@param explanation? problens.Explanation
  local function receive(err, explanation)
    if not is_wanted or asked ~= current then
      return
    end
    asked.cancel = nil
    if err and err.code == CONTENT_MODIFIED then
      refresh()
    elseif explanation then
      -- Edits move a position, but the atom's name stays.
      asked.subject = { uri = asked.subject.uri, atom = explanation.atom }
      view.show(explanation.lines, client.offset_encoding)
    else
      view.show({ { text = err and err.message or 'There is no atom under the cursor.' } })
    end
  end
  ---@diagnostic disable-next-line: param-type-mismatch (Neovim lists only the standard methods.)
  local _, id = client:request('problens/explain', asked.subject, receive, asked.model)
  asked.cancel = function()
    is_wanted = false
    if id and client.requests[id] then
      client:cancel_request(id)
    end
  end
end

--- Explains `subject`, an atom of the model in buffer `model`.
---@param model integer
---@param subject problens.Subject
function M.open(model, subject)
  current = { model = model, subject = subject }
  view.open(refresh)
  refresh()
  vim.api.nvim_create_autocmd('LspNotify', {
    group = vim.api.nvim_create_augroup('problens.explain', {}),
    callback = function(event)
      local client = vim.lsp.get_client_by_id(event.data.client_id)
      if client and client.name == 'problens' and CHANGES[event.data.method] then
        refresh()
      end
    end,
  })
end

--- The model also changes with the files that it loads, which only the server knows.
---@param uri string
function M.on_status(uri)
  if current and current.subject.uri == uri then
    refresh()
  end
end

---@param atom string Empty for the atom under the cursor.
function M.command(atom)
  local model = view.is_current() and current and current.model or vim.api.nvim_get_current_buf()
  local client = client_of(model)
  if not client then
    vim.notify('problens is not attached here. See :checkhealth problens.', vim.log.levels.WARN)
  elseif atom ~= '' then
    M.open(model, { uri = vim.uri_from_bufnr(model), atom = atom })
  elseif view.is_current() then
    refresh()
  else
    local position = vim.lsp.util.make_position_params(0, client.offset_encoding).position
    M.open(model, { uri = vim.uri_from_bufnr(model), position = position })
  end
end

return M
