# Fashion-MNIST, with tops and dresses positive
defaults:
  - fashion_mnist

positive: [0, 2, 3, 4, 6]
usual_split: true
