# torchvision's ResNet-18 with random weights, for grey or RGB images
_target_: torchvision.models.resnet18
num_classes: 1
