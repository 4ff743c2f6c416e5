---@meta _
-- The part of squishy.core behind junctions.

---@class Core
---@field junction_ids fun(w: World): integer[] in no order, and once for each image
---@field junction_length fun(junction: Junction): number
---@field junction_tension fun(junction: Junction): number
---@field junction_hold fun(junction: Junction, tension: number)
---@field junction_trace fun(junction: Junction, image: integer, points: integer): number?, ...: number
