---@param detector 'problog'|'probalog'|'shebang'
---@param filetype string
---@param priority integer
---@return table
local function by_content(detector, filetype, priority)
  local function detect(_, buffer)
    return buffer and require('problens.detect')[detector](buffer) and filetype or nil
  end
  return { detect, { priority = priority } }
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
  pattern = {
    ['.*%.pl'] = by_content('problog', 'problog', 10),
    ['.*%.rkt'] = by_content('probalog', 'probalog', 10),
    -- Spelt unlike '.*', which is the pattern that users' own last resorts have.
    ['.+'] = by_content('shebang', 'problog', -1),
  },
})

-- A new model is empty when it is opened, so look again when it is saved.
vim.api.nvim_create_autocmd('BufNewFile', {
  group = vim.api.nvim_create_augroup('problens.detect', {}),
  pattern = { '*.pl', '*.rkt' },
  callback = function(event)
    require('problens.detect').again_on_write(event.buf)
  end,
})
