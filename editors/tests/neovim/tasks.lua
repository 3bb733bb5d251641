local support = require('support')
local expect, expect_hints, open = support.expect, support.expect_hints, support.open

--- Applies the code action with this title at the cursor.
local function apply(title)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title == title
    end,
  })
end

-- Fitted weights follow the examples, also unsaved, and can be written.
vim.fn.writefile({ 'heads', 'true', 'true', 'true', 'false' }, 'tosses.csv')
local coin = open('coin.pl', { ":- learn_from('tosses.csv').", 't(_)::heads.', 'query(heads).' })
expect_hints(coin, '= 0.75, = 0.75')
vim.cmd.split('tosses.csv')
vim.fn.append('$', 'false')
expect_hints(coin, '= 0.6, = 0.6')
vim.cmd.wincmd('p')
support.press('2G0')
apply('Write the fitted weights')
expect(support.text, '\n0.6::heads.\n')

-- Decisions and utilities follow the weights.
local trip = open('trip.pl', {
  '0.3::rain.',
  '?::umbrella.',
  'wet :- rain, \\+ umbrella.',
  'utility(wet, -10).',
  'utility(umbrella, -2).',
})
expect_hints(trip, 'take, expected 0, expected -2')
support.press('2G$hK')
expect(support.hover, 'leaving it would cost 1')
vim.api.nvim_buf_set_text(trip, 0, 2, 0, 3, { '1' })
expect_hints(trip, 'leave, expected -1, expected 0')

-- An intervention is added by an action, and a hover sets doing beside seeing.
local cause = open('cause.pl', { '0.5::a.', '0.5::b :- a.', 'query(a).' })
expect_hints(cause, '= 0.5')
support.press('2Gfb')
apply('Intervene: make b true')
expect(support.text, 'do(b, true).')
support.press('GfaK')
expect(support.hover, 'If we do `b`: 0.5. If we see it instead: 1.')
