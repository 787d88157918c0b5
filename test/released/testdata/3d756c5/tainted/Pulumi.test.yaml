encryptionsalt: v1:778f8PXICos=:v1:3/nRjjxbTeCCIh/v:IXu/FbpWaHqIcjHwAnVpz07NH9k2Fw==
