encryptionsalt: v1:QtZka5Pg4kY=:v1:ILeCN+qN9Dl1eYOL:7LKFjxszcAdXlQNHcvTvr7Pztd/3TA==
