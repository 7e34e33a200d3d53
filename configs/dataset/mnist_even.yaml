# All of MNIST, with the even digits positive
defaults:
  - mnist_full

positive: [0, 2, 4, 6, 8]
usual_split: true
