import com.amazon.randomcutforest.RandomCutForest;
import java.nio.*;
import java.nio.file.*;

/** MATRIX WIDTH ROWS SAMPLE OUT: scores and then learns each row, and prints the rows a second of the later half. */
class StreamRcf {
  public static void main(String[] args) throws Exception {
    DoubleBuffer matrix =
        ByteBuffer.wrap(Files.readAllBytes(Path.of(args[0]))).order(ByteOrder.LITTLE_ENDIAN).asDoubleBuffer();
    int width = Integer.parseInt(args[1]);
    int rows = Math.min(Integer.parseInt(args[2]), matrix.remaining() / width);
    RandomCutForest forest =
        RandomCutForest.builder().dimensions(width).sampleSize(Integer.parseInt(args[3])).randomSeed(0).build();
    ByteBuffer scores = ByteBuffer.allocate(8 * rows).order(ByteOrder.LITTLE_ENDIAN);
    long started = 0;
    for (int row = 0; row < rows; row++) {
      if (row == rows / 2) started = System.nanoTime();
      double[] point = new double[width];
      matrix.get(point);
      scores.putDouble(forest.getAnomalyScore(point));
      forest.update(point);
    }
    System.out.println((rows - rows / 2) * 1e9 / (System.nanoTime() - started));
    Files.write(Path.of(args[4]), scores.array());
  }
}
