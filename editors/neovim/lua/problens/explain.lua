-- :ProblensExplain and :ProblensWhatIf. Asks the server, and asks again whenever the model changes.
local view = require('problens.view')
local what_if = require('problens.what_if')

local M = {}

---@class problens.Subject
---@field uri string
---@field atom? string
---@field position? lsp.Position

---@class problens.Explanation
---@field atom string
---@field withheld? string
---@field lines problens.Line[]
---@field weights problens.Weight[]

---@class problens.Explaining
---@field model integer
---@field subject problens.Subject
---@field changes problens.Change[]
---@field sweep? string The fact whose weight is swept.
---@field writes? boolean Whether the changes are to be written once they are answered.
---@field weights problens.Weight[] Of the last explanation.
---@field cancel? fun()

local CONTENT_MODIFIED = vim.lsp.protocol.ErrorCodes.ContentModified
local CHANGES = {
  ['textDocument/didOpen'] = true,
  ['textDocument/didChange'] = true,
  ['textDocument/didClose'] = true,
  ['workspace/didChangeConfiguration'] = true,
}

---@type problens.Explaining?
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
    view.show({ { text = 'The model is closed, or its server has stopped.' } })
    return
  end
  view.mark_stale()
  -- The buffer may have been renamed.
  asked.subject.uri = vim.uri_from_bufnr(asked.model)

  --- Passes on the reply, unless a newer request has replaced this one.
  ---@param method string
  ---@param params table
  ---@param receive fun(result: any, problem: string?)
  local function request(method, params, receive)
    local is_wanted = true
    ---@diagnostic disable-next-line: param-type-mismatch (Neovim lists only the standard methods.)
    local _, id = client:request(method, params, function(err, result)
      if not is_wanted or asked ~= current then
        return
      end
      asked.cancel = nil
      if err and err.code == CONTENT_MODIFIED then
        refresh()
        return
      end
      receive(result, err and err.message)
    end, asked.model)
    asked.cancel = function()
      is_wanted = false
      if id and client.requests[id] then
        client:cancel_request(id)
      end
    end
  end

  ---@param lines problens.Line[]
  local function show_with_changes(lines)
    local params = vim.tbl_extend('error', asked.subject, { changes = asked.changes })
    ---@param answer? problens.WhatIf
    ---@param problem? string
    request('problens/whatIf', params, function(answer, problem)
      local writes = asked.writes
      asked.writes = nil
      if not answer then
        -- The newest change is the likeliest to be at fault, and the others are tried without it.
        vim.notify(problem or 'The model is closed.', vim.log.levels.ERROR)
        table.remove(asked.changes)
        refresh()
        return
      elseif writes and what_if.write(answer, client) then
        asked.changes = {}
        refresh()
        return
      end
      local above = vim.tbl_map(function(text)
        return { text = text }
      end, vim.list_extend(answer.lines, { '' }))
      view.show(vim.list_extend(above, lines), client.offset_encoding)
    end)
  end

  local params = vim.tbl_extend('error', asked.subject, { sweep = asked.sweep })
  ---@param explanation? problens.Explanation
  ---@param problem? string
  request('problens/explain', params, function(explanation, problem)
    if not explanation and asked.sweep and problem then
      vim.notify(problem, vim.log.levels.ERROR)
      asked.sweep = nil
      refresh()
      return
    elseif not explanation then
      view.show({ { text = problem or 'There is no atom under the cursor.' } })
      return
    end
    -- Edits move a position, but the atom's name stays.
    asked.subject = { uri = asked.subject.uri, atom = explanation.atom }
    asked.weights = explanation.weights
    -- A model with a mistake has no answer for now, and keeps its changes for later.
    if #asked.changes > 0 and type(explanation.withheld) ~= 'string' then
      show_with_changes(explanation.lines)
      return
    end
    asked.writes = nil
    view.show(explanation.lines, client.offset_encoding)
  end)
end

--- Explains `subject`, an atom of the model in buffer `model`.
---@param model integer
---@param subject problens.Subject
function M.open(model, subject)
  current = { model = model, subject = subject, changes = {}, weights = {} }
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

---@param argument string `FACT = P`, a fact to sweep, or nothing.
---@param writes boolean
function M.what_if(argument, writes)
  if not (current and view.is_open()) then
    vim.notify('Explain an atom first, with :ProblensExplain.', vim.log.levels.WARN)
    return
  end
  local change = what_if.parse(argument)
  if change then
    current.changes = what_if.with(current.changes, change)
  elseif argument ~= '' then
    current.sweep = argument
  elseif not writes then
    current.changes, current.sweep = {}, nil
  end
  current.writes = writes
  refresh()
end

---@param typed string
---@return string[]
function M.complete_fact(typed)
  return what_if.names(current and current.weights or {}, typed)
end

return M
