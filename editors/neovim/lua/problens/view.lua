-- The buffer that shows an explanation.
local M = {}

---@class problens.Line
---@field text string
---@field location? lsp.Location

local namespace = vim.api.nvim_create_namespace('problens.view')
local buffer = -1
local source_window = -1
---@type problens.Line[] Empty while stale, since the places have moved.
local lines = {}
---@type 'utf-8'|'utf-16'|'utf-32'
local encoding = 'utf-16'

local function jump()
  local line = lines[vim.fn.line('.')]
  if not (line and line.location) then
    return
  end
  if vim.api.nvim_win_is_valid(source_window) then
    vim.api.nvim_set_current_win(source_window)
  else
    vim.cmd.split()
    source_window = vim.api.nvim_get_current_win()
  end
  vim.lsp.util.show_document(line.location, encoding, { focus = true })
end

---@return boolean
function M.is_open()
  return vim.api.nvim_buf_is_valid(buffer)
end

---@return boolean
function M.is_current()
  return vim.api.nvim_get_current_buf() == buffer
end

--- Moves the cursor to the view, opening it if need be.
---@param refresh fun()
function M.open(refresh)
  if not M.is_current() then
    source_window = vim.api.nvim_get_current_win()
  end
  if M.is_open() then
    vim.fn.win_gotoid(vim.fn.win_findbuf(buffer)[1])
    return
  end
  buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, 'problens://explanation')
  vim.api.nvim_open_win(
    buffer,
    true,
    { split = vim.api.nvim_win_get_width(0) >= 140 and 'right' or 'below' }
  )
  vim.cmd('setlocal bufhidden=wipe nomodifiable nomodeline nonumber norelativenumber nospell')
  vim.cmd('setlocal signcolumn=no linebreak breakindent filetype=problens-explanation')
  vim.keymap.set('n', '<CR>', jump, { buffer = buffer, desc = 'Jump to the source line' })
  vim.keymap.set('n', 'r', refresh, { buffer = buffer, desc = 'Explain again' })
  vim.keymap.set('n', 'q', '<Cmd>bwipeout<CR>', { buffer = buffer, desc = 'Close' })
end

--- Greys out numbers that belong to older text.
function M.mark_stale()
  lines = {}
  vim.api.nvim_buf_set_extmark(buffer, namespace, 0, 0, {
    id = 1,
    end_row = vim.api.nvim_buf_line_count(buffer),
    hl_group = 'Comment',
    virt_text = { { 'computing…', 'WarningMsg' } },
  })
end

---@param new_lines problens.Line[]
---@param new_encoding? 'utf-8'|'utf-16'|'utf-32' Of the locations in the lines.
function M.show(new_lines, new_encoding)
  if not M.is_open() then
    return
  end
  lines, encoding = new_lines, new_encoding or encoding
  local texts = {}
  for index, line in ipairs(lines) do
    texts[index] = line.text:gsub('\n', ' ')
  end
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, texts)
  vim.bo[buffer].modifiable = false
end

return M
