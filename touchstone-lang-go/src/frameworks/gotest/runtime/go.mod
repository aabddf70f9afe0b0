module touchstoneprobe

go 1.12
