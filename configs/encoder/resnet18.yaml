# Images as 512 numbers, by a ResNet-18 trained on ImageNet
name: timm/resnet18.a1_in1k
size: null  # the side to resize images to; null is the model's own
