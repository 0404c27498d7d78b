# Each rival's settings are searched with liars present, in the rough world.
title: Tuning the rivals, with 20 % liars in the rough world
episodes: 1
seed: 100
common: {suite: wide, world: rough, liars: 0.2, liar_walk: honest, limit: 75}
grids:
  - strategy: silent-walker
    options: {minutes: [14, 21, 36]}
  - strategy: w-msr
    options: {explore: [900, 1700], neighbours: [5, 9], trim: [2, 4], rounds: 1, walk: bouncing}
  - strategy: w-msr
    options: {explore: [600, 1300], neighbours: [5, 15], trim: [3, 7], rounds: [1, 2], walk: bouncing}
  - strategy: w-msr
    options: {explore: 1300, neighbours: 9, trim: 4, rounds: 1, walk: published}
  - strategy: w-msr
    options: {explore: 1500, neighbours: 9, trim: [4, 5], rounds: 1, walk: bouncing}
  - strategy: dbht
    options: {interval: [8, 16, 32], opinions: 25, clip: [0.025, 0.05], walk: bouncing}
  - strategy: cross-inhibition
    options: {explore: [600, 1200], spread: 5, discovery: 1, walk: bouncing}
  - strategy: dbht
    options: {interval: [2, 8], opinions: [10, 25], clip: [1, 0.1], walk: bouncing}
  - strategy: dbht
    options: {interval: 4, opinions: [20, 28], clip: [0.03, 0.06], walk: [bouncing, published]}
  - strategy: cross-inhibition
    options: {explore: [300, 1200], spread: [30, 300], discovery: [0.1, 1], walk: bouncing}
  - strategy: cross-inhibition
    options: {explore: 300, spread: 300, discovery: 1, walk: published}
  - strategy: bayes-bots
    options: {interval: [2, 8], prior: [500, 5000], per_sender: [0, 900], walk: bouncing}
  - strategy: bayes-bots
    options: {interval: [2, 4], prior: [1500, 5000], per_sender: 900, walk: [bouncing, published]}
