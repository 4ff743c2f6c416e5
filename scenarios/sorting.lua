-- Two kinds of crawling cells start mixed. Each sticks better to its own kind, so they sort.
-- Try: squishy run scenarios/sorting.lua unlike=0.7, which leaves them mixed
local sq = require "squishy"

local p = sq.params {
  cells = { 200, "of both kinds together" },
  like = { 0.7, "the adhesion within a kind, as a part of the tension" },
  unlike = { 0, "and between the kinds" },
  motility = { 0.6, "the speed of a lone cell" },
  duration = { 1500, "the time to simulate" },
}

local side = math.sqrt(4.4 * p.cells)
local world = sq.world { box = { side, side }, periodic = "xy", drag = 0.4 }

local material = sq.droplet {
  tension = 1,
  bulk = 40,
  thickness = 0.12,
  k_contact = 60,
  damping = 1,
  motility = p.motility,
  persistence = 5,
}

-- Small cells are easy to place, and are then grown.
local shape = sq.shapes.circle { radius = 0.6, n = 20 }
for i, cell in ipairs(world:fill { count = p.cells, shape = shape, material = material }) do
  cell.tag = i % 2 == 0 and "A" or "B"
end
world:inflate { packing_fraction = 0.88 }
world:set_adhesion("A", "A", p.like)
world:set_adhesion("B", "B", p.like)
world:set_adhesion("A", "B", p.unlike)

local mixing = { x = {}, y = {} }
local function unlike_share()
  local contacts, unlike = world:contacts(), 0
  for _, contact in ipairs(contacts) do
    unlike = unlike + (contact.a.tag ~= contact.b.tag and 1 or 0)
  end
  table.insert(mixing.x, world.time)
  table.insert(mixing.y, unlike / math.max(#contacts, 1))
  return mixing.y[#mixing.y]
end

world:record(sq.out "sorting.apng", { every = p.duration / 200, color = "tag", width = 560 })
world:log(sq.out "sorting.csv", {
  every = p.duration / 200,
  columns = { "time", { "unlike_contacts", unlike_share }, "adhesion" },
})
world:run { duration = p.duration }

sq.plot(
  sq.out "sorting.svg",
  { mixing, xlabel = "time", ylabel = "share of contacts between unlike cells" }
)
sq.result { unlike_contacts = mixing.y[#mixing.y] }
print(
  ("Unlike contacts went from %.0f%% to %.0f%%."):format(
    100 * mixing.y[1],
    100 * mixing.y[#mixing.y]
  )
)
