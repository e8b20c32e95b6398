-- Sorts numbers and words, and matches patterns in a text.
local seed = 1
local function random(limit)
  seed = (seed * 1103515245 + 12345) % 2147483648
  return seed // 65536 % limit + 1
end

local digest = 0
local function note(number) digest = (digest * 31 + number) % 1000000007 end

local syllables = { "an", "ber", "co", "dul", "e", "fi", "gor", "hu", "ing", "ka", "lo", "mer", "ns", "ot" }
local function word()
  local parts = {}
  for i = 1, random(4) do parts[i] = syllables[random(#syllables)] end
  return table.concat(parts)
end

for _ = 1, rounds do
  local numbers, words, lines = {}, {}, {}
  for i = 1, 6000 do numbers[i] = random(30000) end
  table.sort(numbers, function(a, b) return a > b end)
  for i = 1, #numbers, 100 do note(numbers[i]) end

  for i = 1, 3000 do words[i] = word() end
  for i = 1, 1000 do
    lines[i] = string.format("%s=%d %s@%s.org", words[3 * i], random(9999), words[3 * i - 1], words[3 * i - 2])
  end
  table.sort(words)
  for i = 1, #words, 100 do note(words[i]:byte(-1)) end

  local text = table.concat(lines, "\n")
  for key, value in text:gmatch("(%a+)=(%d+)") do note(#key + tonumber(value)) end
  for user, host in text:gmatch("([%w.]+)@(%w+)%.org") do note(#user * #host) end
  note(select(2, text:gsub("[aeiou]n", string.upper)))
  for _, line in ipairs(lines) do note(line:find("%d%d%s") or 0) end
end
print(digest)
