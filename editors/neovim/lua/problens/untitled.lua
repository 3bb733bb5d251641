-- Neovim gives every unnamed buffer the same URI, so an unnamed model gets a stand-in name.
local M = {}

---@param buffer integer
function M.name(buffer)
  if vim.api.nvim_buf_get_name(buffer) ~= '' or vim.bo[buffer].buftype ~= '' then
    return
  end
  local name = 'untitled://' .. buffer
  vim.api.nvim_buf_set_name(buffer, name)

  local group = vim.api.nvim_create_augroup('problens.untitled.' .. buffer, {})
  vim.api.nvim_create_autocmd('BufFilePost', {
    group = group,
    buffer = buffer,
    callback = function()
      vim.api.nvim_del_augroup_by_id(group)
      -- Renaming leaves the old name behind as an empty buffer.
      local leftover = vim.fn.bufadd(name)
      vim.api.nvim_buf_delete(leftover, {})
    end,
  })
  -- As in an unnamed buffer, `:write` needs a file, which then becomes the buffer's.
  vim.api.nvim_create_autocmd('BufWriteCmd', {
    group = group,
    buffer = buffer,
    nested = true,
    callback = function(event)
      if event.file == name then
        return vim.notify('E32: No file name', vim.log.levels.ERROR)
      end
      vim.api.nvim_buf_set_name(buffer, event.file)
      -- Neovim has already refused to overwrite a file without a `!`.
      vim.cmd('write!' .. vim.v.cmdarg)
    end,
  })
end

return M
