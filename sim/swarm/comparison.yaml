# Every strategy meets the same floors from the same places. Give --episodes 10 for narrower intervals.
title: All strategies, against every kind of liar and down to a ratio of 0.51
episodes: 1
common:
  strategy: [cross-check, survey, transect, wise, wise-learned, machine-education, bayes-bots, fuzzy-confidence,
    shepherd, voter, majority, direct-comparison, w-msr, dbht, cross-inhibition, silent-walker]
  suite: wide
  start: random
grids:
  - liar_kind: &kinds [contrarian, mimic, forger, jammer, blocker, sybil, ambush]
    liars: &shares [0, 0.1, 0.2, 0.3]
  - {strategy: [cross-check, survey], messages: false, liars: *shares}
  # Bayes Bots' defaults suit the paper's suite. These are its most accurate settings on this one.
  - {strategy: bayes-bots, options: &slow {interval: 8, prior: 5000}, liar_kind: *kinds, liars: *shares}
  - {ratios: &ratios [0.51, 0.53, 0.55, 0.65], each_ratio: true}
  - {strategy: bayes-bots, options: *slow, ratios: *ratios, each_ratio: true}
