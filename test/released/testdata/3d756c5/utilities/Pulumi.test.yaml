encryptionsalt: v1:Ga8Zk+jcHqE=:v1:JM9N2mD/aKmS1P6/:FAAbnCQQqWnpRthrYFxRrBeEti3W7A==
