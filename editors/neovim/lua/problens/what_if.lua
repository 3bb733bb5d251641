-- :ProblensWhatIf. Other weights for the atom that is being explained, which change no file.
local edits = require('problens.edits')

local M = {}

---@class problens.Change
---@field fact string
---@field value number

---@class problens.WhatIf
---@field lines string[]
---@field edit? lsp.WorkspaceEdit
---@field edit_refusal? string

---@class problens.Weight
---@field atom string
---@field bindings_text? string
---@field line integer

--- Reads `FACT = P`. Anything else is a fact alone.
---@param argument string
---@return problens.Change?
function M.parse(argument)
  local fact, number = argument:match('^(.+)=%s*([^%s)\'"]+)%s*$')
  local value = tonumber(number)
  return value and { fact = vim.trim(fact), value = value } or nil
end

--- `changes` with one more, which comes last and so wins over the other heads of its disjunction.
---@param changes problens.Change[]
---@param change problens.Change
---@return problens.Change[]
function M.with(changes, change)
  local others = vim.tbl_filter(function(other)
    return other.fact ~= change.fact
  end, changes)
  return vim.list_extend(others, { change })
end

--- The name of each weight that starts with `typed`. Namesakes are told apart by their lines.
---@param weights problens.Weight[]
---@param typed string
---@return string[]
function M.names(weights, typed)
  ---@param weight problens.Weight
  ---@return string
  local function name_of(weight)
    return weight.atom .. (weight.bindings_text and (' [%s]'):format(weight.bindings_text) or '')
  end
  local counts, names = {}, {}
  for _, weight in ipairs(weights) do
    counts[name_of(weight)] = (counts[name_of(weight)] or 0) + 1
  end
  for _, weight in ipairs(weights) do
    local name = name_of(weight) .. (counts[name_of(weight)] > 1 and '@' .. weight.line or '')
    if vim.startswith(name, typed) then
      table.insert(names, name)
    end
  end
  return names
end

--- Writes the weights of an answer into their files. Returns whether it did.
---@param answer problens.WhatIf
---@param client vim.lsp.Client
---@return boolean
function M.write(answer, client)
  if type(answer.edit) ~= 'table' then
    vim.notify(('Nothing was edited. %s.'):format(answer.edit_refusal), vim.log.levels.ERROR)
    return false
  end
  return edits.apply_now(answer.edit, client)
end

return M
