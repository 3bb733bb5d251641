-- Once a buffer has been edited with no client attached, Neovim stops listening to it for good,
-- even if a client attaches again. The server would keep the old text, so this stands in.
local M = {}

---@param client vim.lsp.Client
---@param buffer integer
local function send_text(client, buffer)
  local version = vim.api.nvim_buf_get_changedtick(buffer)
  local lines = vim.api.nvim_buf_get_lines(buffer, 0, -1, true)
  local text = table.concat(lines, '\n') .. (vim.bo[buffer].eol and '\n' or '')
  vim.lsp.util.buf_versions[buffer] = version
  client:notify('textDocument/didChange', {
    textDocument = { uri = vim.uri_from_bufnr(buffer), version = version },
    contentChanges = { { text = text } },
  })
end

--- Neovim's own listener runs first, and leaves nothing to do while it lives.
---@param client vim.lsp.Client
---@param buffer integer
function M.attach(client, buffer)
  local function is_attached()
    return vim.lsp.buf_is_attached(buffer, client.id)
  end
  local function on_change()
    local version = vim.api.nvim_buf_get_changedtick(buffer)
    if is_attached() and vim.lsp.util.buf_versions[buffer] ~= version then
      send_text(client, buffer)
    end
    return not is_attached()
  end
  vim.api.nvim_buf_attach(buffer, false, {
    on_lines = on_change,
    on_reload = on_change,
    on_detach = function()
      if is_attached() then
        vim.lsp.buf_detach_client(buffer, client.id)
      end
    end,
  })
end

return M
