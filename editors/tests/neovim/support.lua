local M = {}

--- Waits until the text that `read` returns contains `expected`.
function M.expect(read, expected)
  local found = vim.wait(1000 * tonumber(vim.env.PROBLENS_PATIENCE or 120), function()
    return read():find(expected, 1, true) ~= nil
  end, 20)
  assert(found, ('expected %q in:\n%s'):format(expected, read()))
end

function M.text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), '\n')
end

--- The text of the hover that is open, if any.
function M.hover()
  local window = vim.b.lsp_floating_preview
  return window and vim.api.nvim_win_is_valid(window) and M.text(vim.api.nvim_win_get_buf(window))
    or ''
end

--- The labels of a buffer's hints, in brackets.
function M.hints(buffer)
  local labels = vim.tbl_map(function(hint)
    return hint.inlay_hint.label
  end, vim.lsp.inlay_hint.get({ bufnr = buffer or 0 }))
  return '[' .. table.concat(labels, ', ') .. ']'
end

--- Waits until a buffer has these hints and no others.
function M.expect_hints(buffer, labels)
  M.expect(function()
    return M.hints(buffer)
  end, '[' .. labels .. ']')
end

--- Edits a file, writing `lines` to it first if there are any, and returns its buffer.
function M.open(name, lines)
  if lines then
    vim.fn.writefile(lines, name)
  end
  vim.cmd.edit(name)
  return vim.api.nvim_get_current_buf()
end

--- Returns a function that gives all that `vim.notify` has said since.
function M.record_messages()
  local messages = ''
  vim.notify = function(message)
    messages = messages .. message
  end
  return function()
    return messages
  end
end

function M.press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), 'mtx', false)
end

return M
