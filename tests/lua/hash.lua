-- A hash of every bit of a world's positions, velocities and time.
return function(world)
  local hash = world.steps
  local function mix(value)
    hash = (hash ~ string.unpack("i8", string.pack("d", value))) * 0x100000001B3
    hash = hash ~ hash >> 29
  end
  mix(world.time)
  local cells, fibers = world:cells(), world:fibers()
  for _, cell in ipairs(table.move(fibers, 1, #fibers, #cells + 1, cells)) do
    for _, points in ipairs { cell:vertices(), cell:velocities() } do
      for _, point in ipairs(points) do
        mix(point[1])
        mix(point[2])
      end
    end
  end
  return ("%016x"):format(hash)
end
