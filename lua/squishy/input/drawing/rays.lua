-- Finds the edges of some rings that a ray meets. Rays run to the right and a little upwards, so
-- that they lie along none of the edges that people draw.
local SLOPE = 0.3819660113

---@param p number[]
---@return number which ray it is on
local function level(p)
  return p[2] - SLOPE * p[1]
end

---`rise` is 1 for an edge that crosses upwards, -1 for downwards, and 0 for one that starts with the ray.
---@alias Meeting fun(ring: integer, edge: integer, rise: integer, x: number, y: number)

---The edges are listed by the bands of rays that they reach into.
---@param rings number[][][]
---@return fun(from: number[], meet: Meeting) cast
return function(rings)
  local low, high, count, bands = math.huge, -math.huge, 0, {}
  for _, ring in ipairs(rings) do
    for _, p in ipairs(ring) do
      low, high, count = math.min(low, level(p)), math.max(high, level(p)), count + 1
    end
  end
  local height = math.max((high - low) / math.sqrt(count), 1e-300)
  for r, ring in ipairs(rings) do
    for i, p in ipairs(ring) do
      local first, last = (level(p) - low) // height, (level(ring[i % #ring + 1]) - low) // height
      for k = math.min(first, last), math.max(first, last) do
        local band = bands[k] or {}
        bands[k], band[#band + 1], band[#band + 2] = band, r, i
      end
    end
  end
  return function(from, meet)
    local own, hair = level(from), 1e-13 * (math.abs(from[1]) + math.abs(from[2]) + high - low)
    local band = bands[(own - low) // height] or {}
    for k = 1, #band, 2 do
      local ring, edge = rings[band[k]], band[k + 1]
      local p, q = ring[edge], ring[edge % #ring + 1]
      local a, b = p[2] - SLOPE * p[1] - own, q[2] - SLOPE * q[1] - own
      if math.abs(a) <= hair and math.abs(p[1] - from[1]) <= hair then
        meet(band[k], edge, 0, p[1], p[2])
      end
      if (a > 0) ~= (b > 0) then
        local x, y = p[1] + (q[1] - p[1]) * a / (a - b), p[2] + (q[2] - p[2]) * a / (a - b)
        if x >= from[1] - hair then
          meet(band[k], edge, b > 0 and 1 or -1, x, y)
        end
      end
    end
  end
end
