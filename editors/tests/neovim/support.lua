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

function M.hints()
  return vim.inspect(vim.lsp.inlay_hint.get({ bufnr = 0 }))
end

function M.press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), 'mtx', false)
end

return M
