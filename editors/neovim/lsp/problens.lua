local buffers = require('problens.buffers')
local edits = require('problens.edits')
local hints = require('problens.hints')

---@type vim.lsp.Config
return {
  cmd = { require('problens.server').find(), 'lsp' },
  filetypes = { 'problog', 'probalog' },
  root_markers = { '.git' },
  reuse_client = function(client, config)
    return client.name == config.name and not client:is_stopped()
  end,
  on_init = function(client)
    edits.guard(client)
    -- What an earlier server loaded no longer holds.
    buffers.on_loaded({ programs = {}, tables = {} })
  end,
  -- The default of 150 ms is far longer than most answers take.
  flags = { debounce_text_changes = 15 },
  capabilities = {
    workspace = { workspaceEdit = { documentChanges = true } },
    experimental = { problensExplain = true, problensStatus = true, loadedFiles = true },
  },
  commands = {
    [edits.COMMAND] = edits.apply,
    ['problens.explain'] = function(command, context)
      local subject = assert(command.arguments)[1] --[[@as problens.Subject]]
      require('problens.explain').open(context.bufnr, subject)
    end,
  },
  handlers = {
    ['workspace/inlayHint/refresh'] = hints.on_refresh,
    ['problens/loadedFiles'] = function(_, files)
      buffers.on_loaded(files)
    end,
    ['problens/status'] = function(_, status)
      require('problens.explain').on_status(status.uri)
    end,
  },
}
