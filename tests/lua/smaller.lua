-- For the bundled scenarios: fewer cells or less time, where the defaults would take minutes.
-- None of these changes a resolution.
return {
  avalanches = "cells=16 strain=0.2",
  compression = "cells=16",
  cytometry = "capsules=2",
  epithelium = "cells=60 cycle=20",
  flow_curve = "cells=16 slowest=1e-3 rates=5",
  foam = "bubbles=24 duration=20",
  gravity = "cells=40",
  hex_couette = "cells=50 turns=0.5",
  hopper = "cells=20 duration=40",
  magnetic_drops = "drops=30 duration=30",
  pile = "cells=40",
  pillars = "sizes=1",
  piston = "cells=20",
  pure_shear = "cells=36",
  shapes = "each=4 duration=40",
  simple_shear = "cells=36",
  sorting = "cells=60 duration=300",
  starved_colony = "cells=60 appetite=6 cycle=15",
  t_junction = "drops=2",
  tissue = "cells=100",
}
