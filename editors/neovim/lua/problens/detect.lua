-- Tells our files from Perl, Prolog and Racket. VS Code's dialect.ts follows the same rules.
local M = {}

-- Weights tend to come first and queries last, so a long file is read at both ends.
local LINES_AT_EACH_END = 500
local LONGEST_LINE = 500

local PROBALOG_HEADER = vim.regex([=[\v\C^#lang\s+(roulette/example/)?probalog(\s|$)]=])
local PROBLOG_SHEBANG = vim.regex([=[\v\C^#!.*[/ ](problog|problens)(\s|$)]=])
local PROBLOG_LINE = vim.regex([[\v\C^\s*(]] .. table.concat({
  [=[\.?\d[0-9.eE+*/ -]*::\s*([a-z']|\\\+)]=], -- 0.5::a    1/3::a
  [=[\u\w*\s*::\s*\l[^$]*(:-|\)\.\s*$)]=], -- P::a :- w(P).    But not Carp::croak($why);
  [=[(t\([[:alnum:]_.]*\)|\?)\s*::]=], -- t(_)::a    ?::a
  [=[query\(\s*\l((:-)@!.)*\)\s*\.\s*(\%|$)]=], -- query(a).    But not a rule that defines query.
  [=[evidence\(.*,\s*(true|false)\s*\)\s*\.]=],
}, '|') .. ')')

---@param buffer integer
---@return string[]
local function sample(buffer)
  local lines = vim.api.nvim_buf_get_lines(buffer, 0, LINES_AT_EACH_END, false)
  local tail = math.max(#lines, vim.api.nvim_buf_line_count(buffer) - LINES_AT_EACH_END)
  return vim.list_extend(lines, vim.api.nvim_buf_get_lines(buffer, tail, -1, false))
end

---@param buffer integer
---@return boolean
function M.probalog(buffer)
  for _, line in ipairs(sample(buffer)) do
    if line:find('^%s*[^%s;%%]') then
      return PROBALOG_HEADER:match_str(line) ~= nil
    end
  end
  return false
end

--- Whether the shebang names ProbLog, or nil if there is none. It has the last word.
---@param buffer integer
---@return boolean?
function M.shebang(buffer)
  local first = (vim.api.nvim_buf_get_lines(buffer, 0, 1, false)[1] or ''):sub(1, LONGEST_LINE)
  if vim.startswith(first, '#!') then
    return PROBLOG_SHEBANG:match_str(first) ~= nil
  end
end

---@param buffer integer
---@return boolean
function M.problog(buffer)
  local shebang = M.shebang(buffer)
  if shebang ~= nil then
    return shebang
  end
  for _, line in ipairs(sample(buffer)) do
    if PROBLOG_LINE:match_str(line:sub(1, LONGEST_LINE)) then
      return true
    end
  end
  return false
end

---@param buffer integer
---@return boolean
function M.is_model(buffer)
  return vim.list_contains({ 'problog', 'probalog' }, vim.bo[buffer].filetype)
end

--- Claims a `.pl` that a model consults, unless the user has already taken it back.
---@param buffer integer
---@return boolean
function M.claim_consulted(buffer)
  local is_ours = vim.endswith(vim.api.nvim_buf_get_name(buffer), '.pl')
    and not vim.b[buffer].problens_was_model
    and M.shebang(buffer) ~= false
  if is_ours then
    vim.bo[buffer].filetype = 'problog'
  end
  return is_ours
end

--- Claims `buffer` the first time that it is written with our content.
---@param buffer integer
function M.again_on_write(buffer)
  vim.api.nvim_create_autocmd('BufWritePost', {
    buffer = buffer,
    nested = true,
    callback = function()
      local filetype = vim.filetype.match({ buf = buffer }) or ''
      local is_ours = filetype == 'problog' or filetype == 'probalog'
      if is_ours and vim.bo[buffer].filetype ~= filetype then
        vim.bo[buffer].filetype = filetype
      end
      return is_ours
    end,
  })
end

return M
