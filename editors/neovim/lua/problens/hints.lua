-- Keeps the drawn hints true to the text.
local M = {}

-- Long enough that a quick answer replaces the old one without a flicker.
local PATIENCE_IN_MILLISECONDS = 150

--- Wipes the buffer's hints and asks for new ones.
---@param buffer integer
local function reset(buffer)
  if vim.api.nvim_buf_is_loaded(buffer) and vim.lsp.inlay_hint.is_enabled({ bufnr = buffer }) then
    vim.lsp.inlay_hint.enable(false, { bufnr = buffer })
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end
end

--- Turns hints on. Neovim shows the old ones until a request returns, and the server holds a
--- request until its numbers exist, so they are wiped if it takes long.
---@param client vim.lsp.Client
---@param buffer integer
function M.attach(client, buffer)
  vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  local group = vim.api.nvim_create_augroup('problens.hints.' .. buffer, {})
  -- Whichever buffer was edited, as by a rename, Neovim renews only the hints of the current one.
  vim.api.nvim_create_autocmd('LspNotify', {
    group = group,
    callback = function(event)
      if not client.attached_buffers[buffer] then
        return true
      end
      if
        event.buf ~= buffer
        and event.data.method == 'textDocument/didChange'
        and event.data.params.textDocument.uri == vim.uri_from_bufnr(buffer)
      then
        reset(buffer)
      end
    end,
  })
  vim.api.nvim_create_autocmd('LspRequest', {
    group = group,
    buffer = buffer,
    callback = function(event)
      local request = event.data.request
      if
        event.data.client_id ~= client.id
        or request.method ~= 'textDocument/inlayHint'
        or request.type ~= 'pending'
      then
        return
      end
      vim.defer_fn(function()
        local is_pending = client.requests[event.data.request_id] ~= nil
        if is_pending and #vim.lsp.inlay_hint.get({ bufnr = buffer }) > 0 then
          reset(buffer)
        end
      end, PATIENCE_IN_MILLISECONDS)
    end,
  })
end

--- Neovim's own handler does not draw new hints for unchanged text, nor ask for hidden buffers.
---@type lsp.Handler
function M.on_refresh(_, _, context)
  local client = vim.lsp.get_client_by_id(context.client_id)
  for buffer in pairs(client and client.attached_buffers or {}) do
    reset(buffer)
  end
  return vim.NIL
end

return M
