# No pretrained encoder; encoder.name=... names any on Hugging Face, or a folder
name: null
size: null
