encryptionsalt: v1:qFtSN4Etc3E=:v1:4FrBzs7VgcIkZVqe:3IsSYo18T3fsmiJEfvCk56+Th0Nx+w==
