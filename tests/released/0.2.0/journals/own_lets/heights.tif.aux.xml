<PAMDataset>
  <PAMRasterBand band="1">
    <NoDataValue>7.00000000000000E+00</NoDataValue>
    <UnitType>m</UnitType>
    <Metadata>
      <MDI key="STATISTICS_MAXIMUM">120</MDI>
    </Metadata>
  </PAMRasterBand>
</PAMDataset>
