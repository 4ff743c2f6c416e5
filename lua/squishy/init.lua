-- The public module: require "squishy".
local materials = require "squishy.materials"
local params = require "squishy.params"
local session = require "squishy.session"
local world = require "squishy.world"

-- Each of these adds methods to worlds, cells or walls.
require "squishy.cell"
require "squishy.wall"
require "squishy.reshape"
require "squishy.group"
require "squishy.box"
require "squishy.flow"
require "squishy.adhesion"
require "squishy.integrator"
require "squishy.measure"
require "squishy.fill"
require "squishy.place"
require "squishy.relax"
require "squishy.jam"
require "squishy.schedule"
require "squishy.run"
require "squishy.record"
require "squishy.log"

return {
  world = world.new,
  load = require("squishy.checkpoint").load,
  analysis = require "squishy.analysis",
  shapes = require "squishy.shapes",
  material = materials.material,
  shell = materials.shell,
  droplet = materials.droplet,
  materials = materials.presets,
  motion = require "squishy.motion",
  resume = require("squishy.resume").start,
  result = require("squishy.result").add,
  version = require "squishy.version",
  read = require "squishy.read",
  plot = require "squishy.plot",
  params = params.declare,
  out = session.out,
  here = session.here,
}
