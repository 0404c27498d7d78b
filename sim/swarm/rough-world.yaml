# The default beside its silent control and the tuned rivals. Give --episodes 10 for narrower intervals.
title: The exact and the rough world, against liars who know the strategy
episodes: 1
against: liar_kind
common:
  world: [exact, rough]
  liars: 0.2
  liar_kind: [contrarian, sybil, ambush]
  liar_walk: honest
  limit: 120
grids:
  - strategy: [cross-check, survey, w-msr, dbht, cross-inhibition, silent-walker]
  - {strategy: cross-check, messages: false}
