-- Which buffers the server follows, and under which names.
local detect = require('problens.detect')

local M = {}

---@class problens.Loaded The files that open models load.
---@field programs string[]
---@field tables string[]

---@type table<string, 'programs'|'tables'> By `identity`.
local loaded = {}

--- The same string for every path that leads to a file.
---@param path string
---@return string
local function identity(path)
  return vim.uv.fs_realpath(path) or path
end

--- The loaded buffer of a file.
---@param uri string
---@return integer?
function M.find(uri)
  local file = identity(vim.uri_to_fname(uri))
  return vim.iter(vim.api.nvim_list_bufs()):find(function(buffer)
    return vim.api.nvim_buf_is_loaded(buffer)
      and identity(vim.api.nvim_buf_get_name(buffer)) == file
  end)
end

--- Attaches a buffer that a model loads, whatever its filetype, and detaches one that none does.
---@param buffer integer
function M.reconcile(buffer)
  local client = vim.lsp.get_clients({ name = 'problens' })[1]
  if not client or not vim.api.nvim_buf_is_loaded(buffer) or detect.is_model(buffer) then
    return
  end
  local kind = loaded[identity(vim.api.nvim_buf_get_name(buffer))]
  if kind == 'programs' and detect.claim_consulted(buffer) then
    return
  elseif kind then
    vim.lsp.buf_attach_client(buffer, client.id)
  elseif client.attached_buffers[buffer] then
    vim.lsp.buf_detach_client(buffer, client.id)
  end
end

---@param files problens.Loaded
function M.on_loaded(files)
  loaded = {}
  for _, kind in ipairs({ 'tables', 'programs' }) do
    for _, uri in ipairs(files[kind]) do
      loaded[identity(vim.uri_to_fname(uri))] = kind
    end
  end
  vim.tbl_map(M.reconcile, vim.api.nvim_list_bufs())
end

--- Neovim would go on sending edits under the new name, which the server has never seen opened.
---@param buffer integer
function M.before_rename(buffer)
  local client = vim.lsp.get_clients({ name = 'problens', bufnr = buffer })[1]
  if not client then
    return
  end
  vim.lsp.buf_detach_client(buffer, client.id)
  vim.schedule(function()
    if vim.api.nvim_buf_is_loaded(buffer) and detect.is_model(buffer) then
      vim.lsp.buf_attach_client(buffer, client.id)
    end
  end)
end

--- One server follows all buffers, since a model may load a file of another project.
---@param client vim.lsp.Client
---@param buffer integer
function M.add_project(client, buffer)
  local markers = vim.lsp.config.problens.root_markers
  local root = markers and vim.fs.root(buffer, markers)
  local folders = client.workspace_folders or {}
  if not root or vim.iter(folders):any(function(folder)
    return folder.name == root
  end) then
    return
  end
  local folder = { name = root, uri = vim.uri_from_fname(root) }
  client.workspace_folders = vim.list_extend({ folder }, folders)
  client:notify(
    'workspace/didChangeWorkspaceFolders',
    { event = { added = { folder }, removed = {} } }
  )
end

return M
