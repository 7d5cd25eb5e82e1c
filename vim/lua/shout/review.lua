-- Goes through the failures of all files in a diff, with the keys of `shout review`.
local diffs = require('shout.diff')
local message = require('shout.message')
local quickfix = require('shout.quickfix')

local M = {}

---@class shout.Review
---@field diff shout.Diff
---@field failures shout.FileResult[]
---@field index integer of the failure that is shown
---@field mended integer

---@param review shout.Review
local function finish(review)
  diffs.close(review.diff)
  if quickfix.is_current() then
    quickfix.refresh(review.diff.client)
  end
  local summary = ('%d accepted, %d left'):format(review.mended, #review.failures - review.mended)
  message.info(review.mended > 0 and summary .. '; :wall saves the changes' or summary)
end

---@param review shout.Review
local function show_next(review)
  review.index = review.index + 1
  local failure = review.failures[review.index]
  if not failure then
    finish(review)
    return
  end
  local path = vim.fn.fnamemodify(vim.uri_to_fname(failure.uri), ':~:.')
  diffs.show(review.diff, failure, ('%d/%d %s:%d'):format(review.index, #review.failures, path, failure.line + 1))
  local accept = failure.acceptable and 'y accept  ' or ''
  local wildcard = failure.wildcard and 'w wildcard  ' or ''
  message.status(accept .. wildcard .. 'n leave  a all  e edit  q stop')
end

---@param review shout.Review
local function accept_rest(review)
  local run = require('shout.run')
  for _, failure in ipairs(vim.list_slice(review.failures, review.index)) do
    if failure.acceptable and run.mend(review.diff.client, 'shout.accept', { uri = failure.uri, result = failure.id }) then
      review.mended = review.mended + 1
    end
  end
  finish(review)
end

---@param review shout.Review
local function edit(review)
  local failure = review.diff.failure
  finish(review)
  -- What was accepted above it in its file may have moved it.
  for _, now in ipairs(require('shout.server').ask(review.diff.client, 'shout/failures') or {}) do
    if vim.uri_to_fname(now.uri) == vim.uri_to_fname(failure.uri) and vim.deep_equal(now.id, failure.id) then
      failure = now
    end
  end
  local position = { line = failure.messageLine or failure.line, character = 0 }
  vim.lsp.util.show_document({ uri = failure.uri, range = { start = position, ['end'] = position } }, 'utf-8', { reuse_win = true })
end

---@type table<string, { desc: string, act: fun(review: shout.Review) }>
local keys = {
  y = {
    desc = 'Accept',
    act = function(review)
      diffs.mend(review.diff, 'shout.accept')
    end,
  },
  w = {
    desc = 'Wildcard what differs',
    act = function(review)
      diffs.mend(review.diff, 'shout.wildcard')
    end,
  },
  n = { desc = 'Leave', act = show_next },
  a = { desc = 'Accept this and the rest', act = accept_rest },
  e = { desc = 'Edit', act = edit },
  q = { desc = 'Stop', act = finish },
}

---@param client vim.lsp.Client
---@param failures shout.FileResult[] at least one
function M.start(client, failures)
  local review = { diff = diffs.open(client), failures = failures, index = 0, mended = 0 }
  function review.diff.on_mended()
    review.mended = review.mended + 1
    show_next(review)
  end
  for _, buf in ipairs(review.diff.buffers) do
    for key, action in pairs(keys) do
      vim.keymap.set('n', key, function()
        action.act(review)
      end, { buffer = buf, nowait = true, desc = action.desc })
    end
  end
  show_next(review)
end

return M
