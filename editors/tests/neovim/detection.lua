vim.lsp.enable('problens', false)

local function open(name, lines)
  vim.cmd('silent! bwipeout!')
  vim.fn.writefile(lines, name)
  vim.cmd.edit(name)
  return vim.bo.filetype
end

local cases = vim.json.decode(table.concat(vim.fn.readfile('detection.json')))
for _, case in ipairs(cases) do
  local dialect, name, text = unpack(case)
  local filetype = open(name, vim.split(text, '\n'))
  local expected = dialect == vim.NIL and { 'perl', 'prolog', 'racket' } or { dialect }
  assert(vim.list_contains(expected, filetype), ('%q is %s'):format(text, filetype))
end

local long = vim.fn['repeat']({ 'edge(a, b).' }, 5000)
assert(open('long.pl', vim.list_extend(long, { 'query(edge(a, b)).' })) == 'problog')
vim.o.modeline = true -- It is off for root.
assert(open('modeline.pl', { '% vim: filetype=problog', 'a.' }) == 'problog')
assert(open('script', { '#!/usr/bin/env problog' }) == 'problog')
assert(open('shell', { '#!/bin/sh' }) == 'sh')
assert(open('empty.pdl', {}) == 'probalog')

-- A new file is claimed when it is saved.
vim.cmd.edit('new.pl')
vim.api.nvim_buf_set_lines(0, 0, -1, false, { '0.5::rain(Day). % Often.' })
vim.cmd.write()
assert(vim.bo.filetype == 'problog', vim.bo.filetype)
assert(vim.bo.commentstring == '% %s')

local function assert_highlights(line, expected)
  for text, group in pairs(expected) do
    local column = vim.fn.getline(line):find(text, 1, true)
    local actual = vim.fn.synIDattr(vim.fn.synID(line, column, 1), 'name')
    assert(actual == vim.bo.filetype .. group, ('%s is %s'):format(text, actual))
  end
end
assert_highlights(
  1,
  { ['0.5'] = 'Number', rain = 'Predicate', Day = 'Variable', Often = 'Comment' }
)
vim.cmd.edit('markup.rkt')
assert_highlights(2, { Tag = 'Predicate', img = 'String', ['0.25'] = 'Number' })
assert_highlights(3, { x = 'Variable', [':-'] = 'Statement' })
