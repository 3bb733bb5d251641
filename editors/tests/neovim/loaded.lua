-- The files that a model loads are followed from their buffers.
local support = require('support')
local expect, expect_hints, open = support.expect, support.expect_hints, support.open

local function expect_filetype(buffer, filetype)
  expect(function()
    return vim.bo[buffer].filetype
  end, filetype)
end

-- A consulted file is claimed, whether it was opened before its model or after.
local early = open('early.pl', { 'wet :- rain.' })
assert(vim.bo.filetype ~= 'problog')
vim.fn.writefile({ 'slippery :- wet.' }, 'late.pl')
local main =
  open('main.pl', { ':- consult(early).', ':- consult(late).', '0.3::rain.', 'query(slippery).' })
expect_hints(main, '= 0.3')
expect_filetype(early, 'problog')
local late = open('late.pl')
expect_filetype(late, 'problog')
vim.fn.appendbufline(early, 0, '0.5::wet.')
expect_hints(main, '= 0.65')

-- One that the user takes back stays theirs, and is still followed.
vim.bo[late].filetype = 'prolog'
vim.fn.appendbufline(late, 0, '0.5::slippery.')
expect_hints(main, '= 0.825')
assert(vim.bo[late].filetype == 'prolog')
vim.cmd.bdelete({ late, bang = true })
expect_hints(main, '= 0.65')

-- The old number goes at once, even if the new one is slow to come.
vim.lsp
  .get_clients()[1]
  :notify('workspace/didChangeConfiguration', { settings = { problens = { timeout = 3600 } } })
vim.fn.appendbufline(early, 0, 'wet :- between(1, 100000, X), between(1, 100000, Y), X + Y < 0.')
expect_hints(main, '')
vim.fn.deletebufline(early, 1)
expect_hints(main, '= 0.65')

for _, name in ipairs({ 'rows.csv', 'rows.tsv', 'rows.data' }) do
  local separator = name == 'rows.tsv' and '\t' or ','
  local function rows(weight)
    return { 'name' .. separator .. 'weight', 'a' .. separator .. weight }
  end
  vim.fn.writefile(rows(0.1), name)
  local model = open(
    name .. '.pl',
    { (":- csv_load('%s', row)."):format(name), 'P::on(X) :- row(X, P).', 'query(on(a)).' }
  )
  expect_hints(model, '= 0.1')
  vim.fn.writefile(rows(0.25), name)
  expect_hints(model, '= 0.25')
  local buffer = open(name)
  vim.fn.setline(1, rows(0.5))
  expect_hints(model, '= 0.5')
  assert(vim.bo[buffer].filetype ~= 'problog')

  vim.cmd.bdelete(model)
  expect(function()
    return #vim.lsp.get_clients({ bufnr = buffer }) .. ' clients'
  end, '0 clients')
end

-- Learned weights follow their examples.
vim.fn.writefile({ 'evidence(a).', '---', 'evidence(a, false).' }, 'tosses.examples')
local learner = open('learner.pl', { ":- learn_from('tosses.examples').", 't(_)::a.' })
expect_hints(learner, '= 0.5')
vim.fn.appendbufline(open('tosses.examples'), 0, { 'evidence(a).', '---', 'evidence(a).', '---' })
expect_hints(learner, '= 0.75')

-- A file of another project, reached through a link.
vim.fn.mkdir('one/.git', 'p')
vim.fn.mkdir('two/.git', 'p')
assert(vim.uv.fs_symlink('../two', 'one/link'))
local library = open('two/library.pl', { '0.1::a.' })
local user = open('one/user.pl', { ":- consult('link/library.pl').", 'query(a).' })
expect_hints(user, '= 0.1')
vim.fn.setbufline(library, 1, '0.2::a.')
expect_hints(user, '= 0.2')
