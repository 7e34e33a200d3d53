# Images as 384 numbers, by the small DINOv2
name: facebook/dinov2-small
size: null  # the side to resize images to; null is the model's own
