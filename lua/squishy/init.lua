-- The public module: require "squishy".
local class = require "squishy.base.class"
local materials = require "squishy.model.materials"
local params = require "squishy.base.params"
local session = require "squishy.base.session"
local world = require "squishy.model.world"

-- Each of these adds methods to worlds, cells or walls.
require "squishy.model.cell"
require "squishy.model.fiber"
require "squishy.model.topology"
require "squishy.model.body"
require "squishy.model.wall"
require "squishy.model.reshape"
require "squishy.model.group"
require "squishy.model.barostat"
require "squishy.model.box"
require "squishy.model.flow"
require "squishy.model.adhesion"
require "squishy.model.law"
require "squishy.model.add_property"
require "squishy.model.field"
require "squishy.model.fluid"
require "squishy.model.bond"
require "squishy.model.junction"
require "squishy.model.integrator"
require "squishy.measure.totals"
require "squishy.measure.budget"
require "squishy.protocol.fill"
require "squishy.protocol.place"
require "squishy.protocol.tile"
require "squishy.protocol.relax"
require "squishy.protocol.jam"
require "squishy.protocol.shear"
require "squishy.protocol.press"
require "squishy.run.schedule"
require "squishy.run.run"
require "squishy.output.record"
require "squishy.output.log"
require "squishy.output.grids"

return {
  world = class.public("sq.world", "computes", world.new),
  load = class.public("sq.load", "loads", require("squishy.model.checkpoint").load),
  analysis = class.public("sq.analysis", "reads", require "squishy.measure.analysis"),
  shapes = class.public("sq.shapes", "computes", require "squishy.model.shapes"),
  material = class.public("sq.material", "computes", materials.material),
  shell = class.public("sq.shell", "computes", materials.shell),
  droplet = class.public("sq.droplet", "computes", materials.droplet),
  tissue = class.public("sq.tissue", "computes", materials.tissue),
  materials = materials.presets,
  math = class.public("sq.math", "computes", require("squishy.base.symbolic").math),
  motion = class.public("sq.motion", "computes", require "squishy.model.motion"),
  resume = class.public("sq.resume", "stages", require("squishy.resume.resume").start),
  result = class.public("sq.result", "repeats", require("squishy.resume.result").add),
  version = require "squishy.base.version",
  read = class.public("sq.read", "loads", require "squishy.input.read"),
  plot = class.public("sq.plot", "repeats", require "squishy.output.plot"),
  write = class.public("sq.write", "repeats", require "squishy.output.write"),
  params = class.public("sq.params", "repeats", params.declare),
  out = class.public("sq.out", "repeats", session.out),
  here = class.public("sq.here", "computes", session.here),
}
