-- An edit applies only to the text that it was computed from.
local support = require('support')
local expect, expect_hints, open, text =
  support.expect, support.expect_hints, support.open, support.text

local function expect_text(buffer, lines)
  local expected = table.concat(lines, '\n')
  expect(function()
    return text(buffer)
  end, expected)
  assert(text(buffer) == expected, text(buffer))
end

local rules = open('rules.pl', { 'wet :- rain.' })
vim.fn.append(0, '% Unsaved.')
local main = open('main.pl', { ':- consult(rules).', '0.3::rain.', 'query(wet).' })
expect_hints(main, '= 0.3')

local function rename(name)
  vim.fn.cursor(3, 7)
  vim.lsp.buf.rename(name)
end

-- With unsaved text in a consulted file.
rename('damp')
expect_text(rules, { '% Unsaved.', 'damp :- rain.' })
expect_text(main, { ':- consult(rules).', '0.3::rain.', 'query(damp).' })

-- With a closed one.
vim.cmd.wall()
vim.cmd.bwipeout(rules)
rename('moist')
expect(text, 'query(moist)')
rules = vim.fn.bufnr('rules.pl')
expect_text(rules, { '% Unsaved.', 'moist :- rain.' })
expect_hints(main, '= 0.3')

--- Sends a request from the current buffer, and calls `meanwhile` while its answer is on the way.
local function assert_refused(message, method, params, meanwhile)
  local outcome = ''
  vim.api.nvim_create_autocmd('LspRequest', {
    callback = function(event)
      local request = event.data.request
      if request.method == method and request.type == 'complete' then
        meanwhile()
        return true
      end
    end,
  })
  vim.lsp.get_clients()[1]:request(method, params, function(err, edit)
    outcome = err and err.message or vim.inspect(edit)
  end)
  expect(function()
    return outcome
  end, message)
end

local renaming = {
  textDocument = { uri = vim.uri_from_bufnr(main) },
  position = { line = 2, character = 6 },
  newName = 'soaked',
}
assert_refused('Nothing was edited: rules.pl', 'textDocument/rename', renaming, function()
  vim.fn.appendbufline(rules, 0, '% Typed meanwhile.')
end)

-- No open model loads this one, so the server reads it from the workspace's folder.
vim.fn.writefile({ ':- consult(rules).', 'slippery :- moist.' }, 'other.pl')
vim.fn.mkdir('.git')
open('paths.pl')
expect(support.hints, '= 0.86')
local other = open('other.pl')
vim.fn.append(0, '% Unsaved.')
open('main.pl')
assert_refused('Nothing was edited: other.pl', 'textDocument/rename', renaming, function() end)
vim.cmd.bwipeout({ other, bang = true })

-- A code action is checked when it is chosen.
local choose
vim.ui.select = function(items, _, on_choice)
  choose = function()
    on_choice(items[1])
  end
end
local function offer_fix()
  choose = nil
  vim.fn.cursor(vim.fn.line('$'), 7)
  vim.lsp.buf.code_action({ context = { only = { 'quickfix' }, diagnostics = {} } })
  expect(function()
    return type(choose)
  end, 'function')
end
local typo = open('typo.pl', { '0.5::sunny.', 'query(sunni).' })
expect(function()
  return vim.inspect(vim.diagnostic.get(typo))
end, 'sunni')
local messages = support.record_messages()
offer_fix()
vim.fn.append(0, '0.5::cloudy.')
choose()
expect(messages, 'Nothing was edited: typo.pl')
offer_fix()
choose()
expect_text(typo, { '0.5::cloudy.', '0.5::sunny.', 'query(sunny).' })

-- So is formatting that the user did not wait for.
local untidy = open('untidy.pl', { '0.5::a.', 'b:-a.', 'query(b).' })
expect_hints(untidy, '= 0.5')
assert_refused(
  'Nothing was formatted',
  'textDocument/formatting',
  vim.lsp.util.make_formatting_params(),
  function()
    vim.fn.append(0, '0.25::c.')
  end
)

-- A model that was edited under another filetype is followed again afterwards.
vim.bo.filetype = 'prolog'
vim.fn.append(0, '% As Prolog.')
vim.bo.filetype = 'problog'
expect_hints(untidy, '= 0.5')
vim.fn.append(0, '0.5::b.')
expect_hints(untidy, '= 0.75')
vim.cmd('edit!')
expect_hints(untidy, '= 0.5')
vim.fn.append(0, '0.75::b.')
expect_hints(untidy, '= 0.875')

-- Lines that hold carriage returns, at their ends and within.
local mixed = open('mixed.pl', { '0.2::a.\r', '% Note.\r0.5::b.', 'c :- a, b.\r', 'query(c).' })
expect_hints(mixed, '= 0.1')
support.press('ggA0.5::a.<Esc>')
expect_hints(mixed, '= 0.3')
vim.fn.setline(1, '0.95::a.\r')
expect_hints(mixed, '= 0.475')
vim.fn.cursor(3, 9)
vim.lsp.buf.rename('both')
expect_text(mixed, { '0.95::a.\r', '% Note.\r0.5::both.', 'c :- a, both.\r', 'query(c).' })
