---@param detector 'problog'|'probalog'
---@return table
local function by_content(detector)
  local function detect(_, buffer)
    return buffer and require('problens.detect')[detector](buffer) and detector or nil
  end
  return { detect, { priority = 10 } }
end

vim.filetype.add({
  extension = {
    problog = 'problog',
    pbl = 'problog',
    plp = 'problog',
    probalog = 'probalog',
    pdl = 'probalog',
  },
  -- Unlike an `extension`, a pattern that finds nothing leaves Perl, Prolog and Racket their files.
  pattern = { ['.*%.pl'] = by_content('problog'), ['.*%.rkt'] = by_content('probalog') },
})

-- A new model is empty when it is opened, so look again when it is saved.
vim.api.nvim_create_autocmd('BufNewFile', {
  group = vim.api.nvim_create_augroup('problens.detect', {}),
  pattern = { '*.pl', '*.rkt' },
  callback = function(event)
    require('problens.detect').again_on_write(event.buf)
  end,
})
