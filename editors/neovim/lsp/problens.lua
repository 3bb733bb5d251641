local hints = require('problens.hints')

---@type vim.lsp.Config
return {
  cmd = { require('problens.server').find(), 'lsp' },
  filetypes = { 'problog', 'probalog' },
  root_markers = { '.git' },
  -- The default of 150 ms is far longer than most answers take.
  flags = { debounce_text_changes = 15 },
  capabilities = { experimental = { problensExplain = true, problensStatus = true } },
  commands = {
    ['problens.explain'] = function(command, context)
      local subject = assert(command.arguments)[1] --[[@as problens.Subject]]
      require('problens.explain').open(context.bufnr, subject)
    end,
  },
  handlers = {
    ['workspace/inlayHint/refresh'] = hints.on_refresh,
    ['problens/status'] = function(_, status)
      require('problens.explain').on_status(status.uri)
    end,
  },
}
